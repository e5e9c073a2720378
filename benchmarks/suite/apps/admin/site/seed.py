"""Fill the clinic's database with invented, repeatable records, and sign its manager in."""

import json
import random
from datetime import UTC, date, datetime, time, timedelta
from itertools import product
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command

django.setup()
call_command("migrate", run_syncdb=True, verbosity=0)

from clinic.models import Appointment, Invoice, InvoiceLine, Medicine, Owner, Pet, Vet  # noqa: E402
from django.contrib.admin.models import CHANGE, LogEntry  # noqa: E402
from django.contrib.auth.models import Group, Permission, User  # noqa: E402
from django.test import Client  # noqa: E402

WORDS = json.loads((Path(__file__).parent / "clinic.json").read_text("utf-8"))
WEIGHTS = {"dog": (40, 480), "cat": (28, 72), "rabbit": (11, 46), "ferret": (7, 19)}
chance = random.Random(7)


def pick(things: list):
    # Only random() is promised to give the same numbers in every Python.
    return things[int(chance.random() * len(things))]


def between(low: int, high: int) -> int:
    return pick(range(low, high + 1))


def add_owners_and_pets() -> None:
    for number, name in enumerate(WORDS["owners"]):
        Owner.objects.create(
            name=name,
            phone=f"07700 900{100 + number * 19}",
            email=f"{name.lower().replace(' ', '.')}@mail.example",
            town=pick(WORDS["towns"]),
            newsletter=pick([True, False]),
        )
    owners = list(Owner.objects.all())
    for number, name in enumerate(WORDS["pets"]):
        species = pick(["dog"] * 5 + ["cat"] * 4 + ["rabbit"] * 2 + ["ferret"])
        Pet.objects.create(
            name=name,
            owner=owners[number] if number < len(owners) else pick(owners),
            species=species,
            born=date(2010, 1, 1) + timedelta(between(0, 5200)),
            weight=between(*WEIGHTS[species]) / 10,
            microchip=None if between(0, 6) == 0 else f"826098{between(10**8, 10**9 - 1)}",
            insured=pick([True, False]),
            notes=WORDS["notes"].get(name, ""),
        )


def add_appointments() -> None:
    vets = [Vet.objects.create(name=name, speciality=field) for name, field in WORDS["vets"].items()]
    pets = list(Pet.objects.all())
    days = [date(2025, 9, 1) + timedelta(n) for n in range(75)]
    for day, hour in product((day for day in days if day.weekday() < 5), (9, 10, 11, 14, 15, 16)):
        if between(0, 1):
            past = pick(["attended"] * 8 + ["missed", "cancelled"])
            Appointment.objects.create(
                pet=pick(pets),
                vet=pick(vets),
                day=day,
                time=time(hour, pick([0, 20, 40])),
                reason=pick(WORDS["reasons"]),
                status="booked" if day.month == 11 else past,
            )


def add_stock_and_invoices() -> None:
    for name in WORDS["medicines"]:
        Medicine.objects.create(
            name=name,
            supplier=pick(["norvet", "pharmacote", "willowmed"]),
            price=between(80, 1300) * 5 / 100,
            stock=between(2, 90),
            expires=date(2026, 1, 5) + timedelta(between(0, 700)),
            controlled=name.split()[0] in WORDS["controlled"],
        )
    owners, fees = list(Owner.objects.all()), list(WORDS["fees"].items())
    for number in range(58):
        invoice = Invoice.objects.create(
            number=f"INV-{2401 + number}",
            owner=pick(owners),
            issued=date(2025, 9, 1) + timedelta(number),
            status="draft" if number > 53 else pick(["paid", "paid", "sent" if number > 29 else "overdue"]),
        )
        for item, price in dict(pick(fees) for _ in range(between(2, 4))).items():
            quantity = between(1, 3) if price < 30 else 1
            InvoiceLine.objects.create(invoice=invoice, item=item, quantity=quantity, price=price)


def add_staff() -> None:
    for name, codes in WORDS["groups"].items():
        Group.objects.create(name=name).permissions.set(Permission.objects.filter(codename__in=codes))
    for username, (name, group, active) in WORDS["staff"].items():
        first, last = name.split()
        user = User.objects.create_user(
            username,
            f"{username}@alderlane.example",
            first_name=first,
            last_name=last,
            is_staff=True,
            is_active=active,
            is_superuser=group is None,
            date_joined=datetime(2024, 1, 8, tzinfo=UTC),
        )
        user.groups.set(Group.objects.filter(name=group))
    for medicine, username, when, fields in WORDS["history"]:
        entry = LogEntry.objects.log_actions(
            User.objects.get(username=username).pk,
            Medicine.objects.filter(name=medicine),
            CHANGE,
            [{"changed": {"fields": fields}}],
            single_object=True,
        )
        entry.action_time = datetime.fromisoformat(when)
        entry.save()


add_owners_and_pets()
add_appointments()
add_stock_and_invoices()
add_staff()
client = Client()
client.force_login(User.objects.get(is_superuser=True))
(settings.DATA / "session.txt").write_text(client.cookies["sessionid"].value)
