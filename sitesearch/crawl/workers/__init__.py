"""Work that runs in other processes, so that it never stalls a download."""
