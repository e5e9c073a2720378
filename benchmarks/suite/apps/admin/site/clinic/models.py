from django.db import models


def one_of(*names: str, **options: object) -> models.CharField:
    return models.CharField(max_length=20, choices=[(name.lower(), name) for name in names], **options)


class Owner(models.Model):
    name = models.CharField(max_length=80)
    phone = models.CharField(max_length=20)
    email = models.EmailField(blank=True)
    town = models.CharField(max_length=40)
    reminders = one_of("Email", "Text", "Post", "Never", default="email")
    newsletter = models.BooleanField(default=False)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name


class Pet(models.Model):
    name = models.CharField(max_length=40)
    owner = models.ForeignKey(Owner, models.PROTECT)
    species = one_of("Dog", "Cat", "Rabbit", "Ferret")
    born = models.DateField()
    weight = models.DecimalField("weight in kg", max_digits=4, decimal_places=1)
    microchip = models.CharField(max_length=15, unique=True, null=True, blank=True)
    insured = models.BooleanField(default=False)
    notes = models.TextField(blank=True)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name


class Vet(models.Model):
    name = models.CharField(max_length=80)
    speciality = models.CharField(max_length=40)

    def __str__(self) -> str:
        return self.name


class Appointment(models.Model):
    pet = models.ForeignKey(Pet, models.CASCADE)
    vet = models.ForeignKey(Vet, models.PROTECT)
    day = models.DateField()
    time = models.TimeField()
    reason = models.CharField(max_length=80)
    status = one_of("Booked", "Attended", "Missed", "Cancelled", default="booked")

    class Meta:
        ordering = ("-day", "time")

    def __str__(self) -> str:
        return f"{self.pet} on {self.day} at {self.time:%H:%M}"


class Medicine(models.Model):
    name = models.CharField(max_length=80)
    supplier = one_of("Norvet", "Pharmacote", "Willowmed")
    price = models.DecimalField(max_digits=6, decimal_places=2)
    stock = models.PositiveIntegerField()
    expires = models.DateField()
    controlled = models.BooleanField(default=False)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name


class Invoice(models.Model):
    number = models.CharField(max_length=10, unique=True)
    owner = models.ForeignKey(Owner, models.PROTECT)
    issued = models.DateField()
    status = one_of("Draft", "Sent", "Paid", "Overdue")

    class Meta:
        ordering = ("-number",)

    def __str__(self) -> str:
        return self.number


class InvoiceLine(models.Model):
    invoice = models.ForeignKey(Invoice, models.CASCADE, related_name="lines")
    item = models.CharField(max_length=80)
    quantity = models.PositiveIntegerField(default=1)
    price = models.DecimalField(max_digits=7, decimal_places=2)

    def __str__(self) -> str:
        return self.item
