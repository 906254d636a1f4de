from django.urls import include, path

from . import urls

urlpatterns = urls.urlpatterns + [path("allauth/", include("allauth.headless.urls"))]
