import { createConnection, type RowDataPacket } from 'mysql2';
import { type ServerDriver, ServerIsReadOnly, type SessionRules } from '../drivers/server-backend.ts';
import { IDLE_SESSION, IS_READ_ONLY, MysqlClient } from './client.ts';
import { mysqlDialect, UTF8 } from './dialect.ts';

const FACTS = `select ${IS_READ_ONLY} as read_only, @@max_allowed_packet as max_packet,
  @@innodb_flush_log_at_trx_commit as flush_log, @@log_bin as log_bin, @@sync_binlog as sync_binlog`;

function settingsFor({ readOnly, statementMs, idleTransactionMs }: SessionRules): string {
  const seconds = Math.floor(statementMs / 1000);
  return `set names ${UTF8};
    set session transaction isolation level read committed ${readOnly ? ', read only' : ''};
    set sql_mode = 'STRICT_ALL_TABLES,ANSI_QUOTES,PIPES_AS_CONCAT,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00',
      autocommit = 1, completion_type = 0, sql_safe_updates = 0, ${IDLE_SESSION},
      net_read_timeout = ${idleTransactionMs / 1000}, innodb_lock_wait_timeout = ${seconds}, lock_wait_timeout = ${seconds}
      /*M! , max_statement_time = ${statementMs / 1000} */ /*!80000 , max_execution_time = ${statementMs} */`;
}

export const mysqlDriver: ServerDriver = {
  dialect: mysqlDialect,
  lacksTls: (error) => (error as NodeJS.ErrnoException).code === 'HANDSHAKE_NO_SSL_SUPPORT',

  async connect(socket, host, { user, password, database, tls }, rules) {
    socket.connect(host.port, host.name);
    // For an IP address mysql2 gives TLS no name, and Node would check the certificate against "localhost".
    Object.assign(socket, { _host: host.name });
    const connection = createConnection({
      stream: socket,
      host: host.name,
      port: host.port,
      user,
      password,
      database,
      ssl: tls && { ...tls.pem, rejectUnauthorized: tls.verifyChain, verifyIdentity: tls.verifyName },
      // MySQL 8 needs this without TLS. Like TLS that is not verified, it hides the password from listeners only.
      allowPublicKeyRetrieval: true,
      connectTimeout: 0,
      multipleStatements: true,
      decimalNumbers: true,
      stringifyObjects: true,
      flags: ['-LOCAL_FILES'],
    });
    connection.on('error', () => socket.destroy());
    const [results] = await connection.promise().query<RowDataPacket[][]>(`${FACTS}; ${settingsFor(rules)}`);
    const facts = results[0]?.[0] as RowDataPacket;
    if (facts.read_only) throw new ServerIsReadOnly();
    const unsynced: string[] = [];
    if (![1, 3].includes(facts.flush_log)) unsynced.push(`innodb_flush_log_at_trx_commit=${facts.flush_log}`);
    if (facts.log_bin && facts.sync_binlog !== 1) unsynced.push(`sync_binlog=${facts.sync_binlog}`);
    return new MysqlClient(connection, socket, rules, { maxPacketBytes: facts.max_packet, unsynced });
  },
};
