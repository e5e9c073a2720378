from django.contrib import admin
from django.db.models import DecimalField, F, QuerySet, Sum
from django.http import HttpRequest

from clinic.models import Appointment, Invoice, InvoiceLine, Medicine, Owner, Pet, Vet


@admin.register(Owner)
class OwnerAdmin(admin.ModelAdmin):
    list_display = ("name", "town", "phone", "email")
    list_filter = ("town", "newsletter")
    list_per_page = 25
    search_fields = ("name", "phone", "email")
    radio_fields = {"reminders": admin.HORIZONTAL}  # noqa: RUF012
    fieldsets = (
        (None, {"fields": ("name", "phone", "email", "town")}),
        ("Contact preferences", {"fields": ("reminders", "newsletter"), "classes": ["collapse"]}),
    )


@admin.register(Pet)
class PetAdmin(admin.ModelAdmin):
    list_display = ("name", "species", "owner", "born", "weight", "insured")
    list_filter = ("species", "insured", ("microchip", admin.EmptyFieldListFilter))
    list_per_page = 25
    search_fields = ("name", "owner__name", "microchip")
    autocomplete_fields = ("owner",)


@admin.register(Vet)
class VetAdmin(admin.ModelAdmin):
    list_display = ("name", "speciality")


@admin.register(Appointment)
class AppointmentAdmin(admin.ModelAdmin):
    list_display = ("day", "time", "pet", "vet", "reason", "status")
    list_filter = ("status", "vet")
    list_per_page = 25
    date_hierarchy = "day"
    search_fields = ("pet__name", "reason")
    autocomplete_fields = ("pet",)
    actions = ("cancel",)

    @admin.action(description="Cancel selected appointments")
    def cancel(self, request: HttpRequest, chosen: QuerySet) -> None:
        self.message_user(request, f"Appointments cancelled: {chosen.update(status='cancelled')}.")


@admin.register(Medicine)
class MedicineAdmin(admin.ModelAdmin):
    list_display = ("name", "supplier", "price", "stock", "expires", "controlled")
    list_editable = ("stock",)
    list_filter = ("supplier", "controlled")
    search_fields = ("name",)
    save_as = True


class Lines(admin.TabularInline):
    model = InvoiceLine
    extra = 0


@admin.register(Invoice)
class InvoiceAdmin(admin.ModelAdmin):
    list_display = ("number", "owner", "issued", "status", "total")
    list_filter = ("status",)
    list_per_page = 25
    search_fields = ("number", "owner__name")
    autocomplete_fields = ("owner",)
    readonly_fields = ("total",)
    inlines = (Lines,)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        amount = Sum(F("lines__quantity") * F("lines__price"), default=0, output_field=DecimalField())
        return super().get_queryset(request).annotate(amount=amount).order_by("-number")

    @admin.display(ordering="amount")
    def total(self, invoice: Invoice) -> str:
        return f"£{getattr(invoice, 'amount', 0):,.2f}"
