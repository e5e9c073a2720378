"""Django's admin, with its own templates, over a veterinary clinic. Tasks begin signed in as the manager."""

from benchmarks.suite.django_site import DjangoSite


class App(DjangoSite):
    title = "Django admin"
    kind = "admin back end"
    ready_path = "/admin/login/"
