import { readSettings as django } from "../../../src/apps/django/settings.ts";
import { readSettings as gitea } from "../../../src/apps/gitea/settings.ts";
import { readSettings as laravel } from "../../../src/apps/laravel/settings.ts";
import { readSettings as wordpress } from "../../../src/apps/wordpress/settings.ts";

export const manage = `import os\ndef main():\n    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")\n`;

/** One clean project for each reader. `main` is the file that people edit. */
export const samples = {
  wordpress: {
    read: wordpress,
    main: "wp-config.php",
    others: { "wp-content/index.php": "" },
    text: `<?php
/* define('DB_NAME', 'commented'); */
define( 'DB_NAME', 'blog' ); // it's the live one
define( "DB_USER", "wp" );
define( 'DB_PASSWORD', 'p#;/@\\'s' );
# define( 'DB_HOST', 'old' );
define( 'DB_HOST', 'localhost:/run/db/my.sock' );
$table_prefix = 'acme' . '7_';
if ( ! defined( 'ABSPATH' ) ) {
	define( 'ABSPATH', __DIR__ . '/' );
}
require_once ABSPATH . 'wp-settings.php';
`,
    expected: {
      database: "mysql://wp:p%23%3B%2F%40's@localhost/blog?socket=/run/db/my.sock",
      options: { prefix: "acme7_", objectCache: "none" },
    },
  },
  laravel: {
    read: laravel,
    main: ".env",
    others: { artisan: "" },
    text: `APP_NAME=shop
APP_KEY=base64:a2V5
# DB_CONNECTION=mysql
export DB_CONNECTION=pgsql
DB_HOST=/run/db # the socket's folder
DB_DATABASE="\${APP_NAME}_live"
DB_USERNAME = 'web'
DB_PASSWORD="p#\\"s"
SESSION_LIFETIME=30
SESSION_ENCRYPT=true
`,
    expected: {
      database: "postgres://web:p%23%22s@localhost/shop_live?host=/run/db",
      options: { sessionDriver: "database", sessionLifetime: "30m", timeZone: "UTC" },
      secrets: { appKey: "base64:a2V5" },
    },
  },
  gitea: {
    read: gitea,
    main: "custom/conf/app.ini",
    others: {},
    text: `WORK_PATH = /srv/git
[database]
; DB_TYPE = mysql
DB_TYPE = postgres ; since 2024
HOST = [::1]:5433
NAME = "git"
USER = git
PASSWD = \`p#;s\`
SCHEMA = forge
SSL_MODE = verify-full

[session]
PROVIDER = file
`,
    expected: {
      database: "postgres://git:p%23%3Bs@[::1]:5433/git?schema=forge&sslmode=verify-full",
      sessions: "/srv/git/data/sessions",
      options: { sessionProvider: "file", sessionLifetime: "86400s" },
    },
  },
  django: {
    read: django,
    main: "shop/settings.py",
    others: { "manage.py": manage },
    text: `"""
SESSION_ENGINE = 'file'
"""
USER = 'web'  # it's not root
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.mysql",
        "NAME": f"{USER}_shop",
        "USER": USER,
        "PASSWORD": 'p#' "s",
        "HOST": "/run/db/my.sock",
    },
}
SESSION_ENGINE = "django.contrib.sessions.backends.cached_db"
SESSION_COOKIE_AGE = 60 * 60
CACHES = {"default": {"BACKEND": "django.core.cache.backends.redis.RedisCache",
  "LOCATION": ["unix:///run/redis.sock?db=2", "redis://replica"], "KEY_PREFIX": "shop", "VERSION": 3}}
USE_TZ = False; TIME_ZONE = "Asia/Tokyo"
`,
    expected: {
      database: "mysql://web:p%23s@localhost/web_shop?socket=/run/db/my.sock",
      sessions: "redis://localhost/2?socket=/run/redis.sock",
      options: {
        sessionEngine: "cached_db",
        timeZone: "Asia/Tokyo",
        cookieAge: "3600s",
        cacheKeyPrefix: "shop",
        cacheVersion: 3,
      },
    },
  },
};
