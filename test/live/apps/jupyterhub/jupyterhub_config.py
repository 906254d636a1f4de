# A hub on loopback ports. Its passwords are in a file, as they would be in a directory.
import json
import os

from jupyterhub.auth import Authenticator

c = get_config()
hub, api, proxy = os.environ["PORTS"].split()


class FileAuthenticator(Authenticator):
    async def authenticate(self, handler, data):
        with open("passwords.json") as file:
            if json.load(file).get(data["username"]) == data["password"]:
                return data["username"]


c.JupyterHub.bind_url = f"http://127.0.0.1:{hub}"
c.JupyterHub.hub_bind_url = f"http://127.0.0.1:{api}"
c.ConfigurableHTTPProxy.api_url = f"http://127.0.0.1:{proxy}"
c.ConfigurableHTTPProxy.should_start = False
c.JupyterHub.authenticator_class = FileAuthenticator
c.Authenticator.allow_all = True
c.Authenticator.admin_users = {"admin"}
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = os.getcwd() + "/home/{username}"
c.Spawner.args = ["--allow-root"]
c.Spawner.http_timeout = 120
c.JupyterHub.services = [{"name": "operator", "admin": True, "api_token": os.environ["OPERATOR_TOKEN"]}]
c.JupyterHub.load_roles = [
    {"name": "user", "scopes": ["self", "shares!user", "read:users:name"]},
]
