from django.contrib import admin
from django.urls import path

admin.site.site_header = admin.site.site_title = "Alder Lane Vets"
urlpatterns = [path("admin/", admin.site.urls)]
