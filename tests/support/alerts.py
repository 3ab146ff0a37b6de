"""Receivers of alerts on loopback: a webhook and a mail server."""

import email
import email.policy
import json
import socketserver
import threading
from contextlib import closing

import pytest

from tests.support.pages import Reply
from tests.support.site import Site, wait_until

TOKEN = "s3cret-t0ken"


class Webhook(Site):
    """It answers with `status`, and not before `may_answer` is set."""

    def __init__(self):
        super().__init__()
        self.receiver = f"{self.url.replace('http', 'json')}/{TOKEN}"
        self.status, self.messages, self.may_answer = 200, [], threading.Event()
        self.may_answer.set()
        self.fallback = self._take

    def _take(self, hit):
        self.may_answer.wait()
        if (status := self.status) == 200:
            self.messages.append(json.loads(hit.body))
        return Reply(f"You asked for {hit.path}", status=status)

    @property
    def titles(self):
        return [message["title"].removeprefix("sitesearch: ") for message in self.messages]

    def wait_for(self, count):
        """Return the last message, once there are this many."""
        assert wait_until(lambda: len(self.messages) >= count, 60), self.titles
        assert len(self.messages) == count, self.titles
        return self.messages[-1]

    def close(self):
        self.may_answer.set()
        super().close()


class MailServer(socketserver.ThreadingTCPServer):
    """Speaks enough SMTP to take mail. `mails` has each one's recipients and its parsed message."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _SmtpSession)
        self.address, self.mails = f"127.0.0.1:{self.server_address[1]}", []
        self.receiver = f"mailto://{self.address}?from=search@example.com&to=ops@example.com"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _SmtpSession(socketserver.StreamRequestHandler):
    def handle(self):
        recipients = []
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            command, answer = line[:4].upper(), b"250 ok"
            if command == b"EHLO":
                answer = b"250-hello\r\n250 AUTH PLAIN"
            elif command == b"AUTH":
                answer = b"235 accepted"
            elif command == b"RCPT":
                recipients.append(line.decode().partition("<")[2].partition(">")[0])
            elif command == b"DATA":
                self.wfile.write(b"354 go on\r\n")
                data = b"".join(iter(self.rfile.readline, b".\r\n"))
                mail = email.message_from_bytes(data, policy=email.policy.default)
                self.server.mails.append((recipients, mail))
                recipients = []
            self.wfile.write(answer + b"\r\n")


@pytest.fixture
def webhook():
    with closing(Webhook()) as server:
        yield server


@pytest.fixture
def mail_server():
    with closing(MailServer()) as server:
        yield server
