export type { Server, ServerOptions, SqlServer, SqlServerOptions, TestDatabase } from "../../support/servers/common.ts";
export { createSqlite } from "../../support/servers/sqlite.ts";
export { startMariadb } from "./servers/mariadb.ts";
export { startMysql } from "./servers/mysql.ts";
export { startPgbouncer } from "./servers/pgbouncer.ts";
export { startPostgres } from "./servers/postgres.ts";
export type { RedisCluster, RedisOptions, RedisSentinel, RedisServer } from "./servers/redis.ts";
export { startRedis, startRedisCluster, startRedisSentinel } from "./servers/redis.ts";
