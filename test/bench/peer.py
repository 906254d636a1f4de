"""The Django side of the benchmark. Run inside the project, as: peer.py COMMAND [ARGUMENT]."""

import random
import select
import sys
import time
from datetime import timedelta

import django

django.setup()

from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

SESSIONS_EACH = 10


def session_of(user):
    return {
        "_auth_user_id": str(user),
        "_auth_user_backend": "django.contrib.auth.backends.ModelBackend",
        "_auth_user_hash": f"{random.getrandbits(256):064x}",
    }


def days_left(n, count, order):
    """In "aged" order sessions expire as they were made, except that one in ten was saved again, up to a day later."""
    if order == "random":
        return random.uniform(1, 14) * (1 if n % 2 else -1)
    days = 26 * (n / count - 0.5) + (random.random() if n % 10 == 0 else 0)
    return days + (1 if days >= 0 else -1)


def fill(count, order):
    """Distinct sessions, signed by Django, of which about half have expired."""
    call_command("migrate", verbosity=0)
    random.seed(1)
    users = int(count) // SESSIONS_EACH
    owners = random.sample(range(1, users + 1), int(count), counts=[SESSIONS_EACH] * users)
    encode, now = SessionStore().encode, timezone.now().replace(tzinfo=None)
    rows = (
        (
            f"{random.getrandbits(128):032x}",
            encode(session_of(owner)),
            str(now + timedelta(days=days_left(n, int(count), order))),
        )
        for n, owner in enumerate(owners)
    )
    with transaction.atomic(), connection.cursor() as cursor:
        User.objects.bulk_create(
            User(id=n, username=f"user{n}", email=f"user{n}@example.test", password="pbkdf2_sha256$1$salt$hash")
            for n in range(1, users + 1)
        )
        cursor.execute("pragma cache_size = -500000")
        cursor.executemany("insert into django_session values (%s, %s, %s)", rows)


def decode(user):
    """The usual way to end one account's sessions."""
    sessions = Session.objects.iterator()
    keys = [each.pk for each in sessions if each.get_decoded().get("_auth_user_id") == user]
    Session.objects.filter(pk__in=keys).delete()


def write():
    """Saves a session every 10 ms until stdin ends, then prints the longest that one took, in seconds."""
    longest = 0
    print("ready", flush=True)
    while not select.select([sys.stdin], [], [], 0.01)[0]:
        store = SessionStore()
        store.update(session_of(1))
        started = time.perf_counter()
        store.create()
        longest = max(longest, time.perf_counter() - started)
    print(longest)


{"fill": fill, "decode": decode, "write": write}[sys.argv[1]](*sys.argv[2:])
