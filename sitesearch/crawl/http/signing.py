"""Web Bot Auth: RFC 9421 signatures on our requests, and on the directory of our key."""

import base64
import hashlib
import json
import secrets
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from typing import Any, Self

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from http_message_signatures import HTTPMessageSigner, HTTPSignatureKeyResolver, algorithms

from sitesearch.config.secret import derive
from sitesearch.model import address
from sitesearch.model.site import SignatureForm

# Whoever sees a request could repeat its signature for this long. It allows for unequal clocks.
REQUEST_LIFETIME = timedelta(minutes=5)
DIRECTORY_LIFETIME = timedelta(days=1)


class SigningKey(HTTPSignatureKeyResolver):
    def __init__(self, seed: bytes) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(seed)
        self._x = _base64url(self._private.public_key().public_bytes_raw())
        # The JWK thumbprint of RFC 7638, which fixes these members and their order.
        members = _compact({"crv": "Ed25519", "kty": "OKP", "x": self._x})
        self.id = _base64url(hashlib.sha256(members).digest())
        self._signer = HTTPMessageSigner(signature_algorithm=algorithms.ED25519, key_resolver=self)

    @classmethod
    def from_secret(cls, secret: str) -> Self:
        return cls(derive(secret, "web-bot-auth"))

    def resolve_private_key(self, key_id: str) -> Ed25519PrivateKey:
        return self._private

    def request_headers(
        self, url: str, agent: str, form: SignatureForm, label: str = "sig1", **parameters: Any
    ) -> dict[str, str]:
        """`agent` is the origin that serves the directory. `parameters` replace the signature's."""
        if form == "dictionary":
            value, component = f'{label}="{agent}"', f'"signature-agent";key="{label}"'
        else:
            value, component = f'"{agent}"', "signature-agent"
        request = _request(url, {"Signature-Agent": value})
        usual = {**_lasting(REQUEST_LIFETIME), "nonce": _nonce()}
        self._signer.sign(
            request,
            key_id=self.id,
            label=label,
            tag="web-bot-auth",
            covered_component_ids=("@authority", component),
            **(usual | parameters),
        )
        return dict(request.headers)

    @property
    def directory(self) -> bytes:
        key = {"kty": "OKP", "crv": "Ed25519", "kid": self.id, "x": self._x, "use": "sig"}
        return _compact({"keys": [key]})

    def directory_headers(self, agent: str, **parameters: Any) -> dict[str, str]:
        """The proof that the key's holder stands behind the directory at this origin."""
        response = SimpleNamespace(status_code=200, headers={}, request=_request(agent, {}))
        self._signer.sign(
            response,
            key_id=self.id,
            label="binding0",
            tag="http-message-signatures-directory",
            covered_component_ids=('"@authority";req', "content-digest"),
            body=self.directory,
            **(_lasting(DIRECTORY_LIFETIME) | parameters),
        )
        return dict(response.headers)


def _request(url: str, headers: dict[str, str]) -> SimpleNamespace:
    # Only the authority is signed, and the library refuses some paths that sites really have.
    return SimpleNamespace(method="GET", url=address.split(f"{url}/")[0], headers=headers)


def _lasting(lifetime: timedelta) -> dict[str, Any]:
    now = datetime.now(UTC)
    return {"created": now, "expires": now + lifetime}


def _nonce() -> str:
    return base64.b64encode(secrets.token_bytes(64)).decode()


def _base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def _compact(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
