"""The login service: Keycloak's password and refresh grants, on a clock that tests move."""

import base64
import json
import uuid
from collections import Counter

ACCESS_SECONDS, REFRESH_SECONDS, LOCKOUT_AFTER = 8 * 3600, 1800, 10


def user_id(email):
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"mailto:{email}"))


class Accounts:
    def __init__(self, passwords):
        self.passwords = passwords
        self.now = 0.0
        self.access_seconds = ACCESS_SECONDS
        self.access_tokens, self.refresh_tokens = {}, {}
        self.failed_logins = Counter()
        self.grants = []

    def holder(self, tokens, token):
        user, expiry = tokens.get(token, (None, 0))
        return user if self.now < expiry else None

    def grant(self, form):
        """The status and body of the reply."""
        self.grants.append(form.get("grant_type"))
        if form.get("client_id") != "orkg-client":
            return 401, {"error": "invalid_client"}
        if form.get("grant_type") == "refresh_token":
            if user := self.holder(self.refresh_tokens, form.get("refresh_token")):
                return 200, self.issue(user)
            return 400, {"error": "invalid_grant", "error_description": "Token is not active"}
        if form.get("grant_type") != "password":
            return 400, {"error": "unsupported_grant_type"}
        email = form.get("username")
        right = email in self.passwords and self.passwords[email] == form.get("password")
        if right and self.failed_logins[email] < LOCKOUT_AFTER:
            return 200, self.issue(user_id(email))
        self.failed_logins[email] += 1
        return 401, {"error": "invalid_grant", "error_description": "Invalid user credentials"}

    def issue(self, user):
        claims = base64.urlsafe_b64encode(json.dumps({"sub": user}).encode()).decode().rstrip("=")
        access, refresh = (f"e30.{claims}.{kind}{len(self.grants)}" for kind in "ar")
        self.access_tokens[access] = (user, self.now + self.access_seconds)
        self.refresh_tokens[refresh] = (user, self.now + REFRESH_SECONDS)
        return {
            "access_token": access,
            "expires_in": self.access_seconds,
            "refresh_token": refresh,
            "refresh_expires_in": REFRESH_SECONDS,
            "token_type": "Bearer",
        }
