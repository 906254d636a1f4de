from allauth.headless.contrib.rest_framework.authentication import JWTTokenAuthentication
from django.contrib.auth.models import Group
from django.urls import include, path
from guardian.shortcuts import assign_perm
from rest_framework.decorators import api_view, authentication_classes
from rest_framework.response import Response
from rest_framework_simplejwt.authentication import JWTAuthentication
from rest_framework_simplejwt.views import token_obtain_pair, token_refresh

from . import urls


def me_through(authentication):
    return api_view()(authentication_classes([authentication])(lambda request: Response(request.user.username)))


@api_view(["GET", "POST"])
def may_delete_editors(request):
    editors = Group.objects.get(name="editors")
    if request.method == "POST":
        assign_perm("auth.delete_group", request.user, editors)
    return Response(request.user.has_perm("auth.delete_group", editors))


urlpatterns = urls.urlpatterns + [
    path("jwt/", token_obtain_pair),
    path("jwt/refresh/", token_refresh),
    path("jwt/me/", me_through(JWTAuthentication)),
    path("allauth/", include("allauth.headless.urls")),
    path("allauth/me/", me_through(JWTTokenAuthentication)),
    path("editors/", may_delete_editors),
]
