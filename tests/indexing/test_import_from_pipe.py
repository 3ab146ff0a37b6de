"""`sitesearch import -`."""

import subprocess

from tests.support.product import BIN


def test_rows_are_read_from_standard_input_as_from_a_file(product):
    def piped(data):
        command = [BIN / "sitesearch", "import", "-"]
        return subprocess.run(command, input=data, env=product.env, capture_output=True)

    done = piped("url,title,body\r\nhttps://example.com/a,Café,Open\r\n/b,B,Shut".encode("utf-16"))
    assert done.returncode == 1 and b"Standard input line 3" in done.stderr
    assert product.documents()["/a"]["title"] == "Café"
    assert b"Loaded 1," in piped(b'# export\n{"url": "https://example.com/c", "body": "C"}').stdout
    assert b"Standard input cannot be imported: it is empty" in piped(b"").stderr
