import datetime
import sys
import types

import django.utils.timezone

# Debian's Simple JWT is older than this Django and this setuptools.
django.utils.timezone.utc = datetime.timezone.utc
sys.modules["pkg_resources"] = types.SimpleNamespace(
    DistributionNotFound=LookupError, get_distribution=lambda name: types.SimpleNamespace(version=None)
)

INSTALLED_APPS += ["rest_framework_simplejwt.token_blacklist", "guardian", "allauth", "allauth.account", "allauth.headless"]
MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware"]
AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.ModelBackend", "guardian.backends.ObjectPermissionBackend"]
ANONYMOUS_USER_NAME = None
ROOT_URLCONF = "mysite.plugin_urls"

SIMPLE_JWT = {"ACCESS_TOKEN_LIFETIME": datetime.timedelta(minutes=10)}

HEADLESS_TOKEN_STRATEGY = "allauth.headless.tokens.strategies.jwt.JWTTokenStrategy"
HEADLESS_JWT_ALGORITHM = "HS256"
