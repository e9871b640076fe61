"""Accepting an identity provider's tokens. Only a service with `<SERVICE>_OIDC_*` settings loads this."""
