"""django-oscar's storefront and dashboard, as an outdoor shop. Tasks begin signed in as its owner."""

from benchmarks.suite.django_site import DjangoSite


class App(DjangoSite):
    title = "django-oscar"
    kind = "shop"
    ready_path = "/catalogue/"
