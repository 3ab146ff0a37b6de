"""Who may use the installation: keys, console logins and the machines that share it."""
