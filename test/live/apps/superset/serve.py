# Adds the accounts, and serves Superset on a loopback port.
import json
import sys

from superset.app import create_app

app = create_app()
with app.app_context():
    from superset import db, security_manager as manager
    from werkzeug.security import generate_password_hash

    # A new PostgreSQL gets the tables at once, without the migrations. Two of SQL Lab's can be made only by those.
    metadata = manager.user_model.metadata
    tables = [table for name, table in metadata.tables.items() if name not in ("tab_state", "table_schema")]
    metadata.create_all(db.engine, tables)
    reader = manager.add_role("Reader")
    manager.add_permission_role(reader, manager.add_permission_view_menu("can_read", "Dashboard"))
    for account in json.loads(sys.argv[2]):
        name = account["name"]
        roles = [reader, manager.add_role("Admin")] if name == "admin" else [reader]
        user = manager.user_model(
            id=account["id"], username=name, first_name=name, last_name="Test", email=account["email"], active=True
        )
        user.password, user.roles = generate_password_hash(account["password"]), roles
        db.session.add(user)
    db.session.commit()

app.run("127.0.0.1", int(sys.argv[1]))
