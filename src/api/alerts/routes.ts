import type { Alerts } from '../../alerts/alerts.ts';
import type { Database } from '../../store/database.ts';
import type { HttpServer } from '../http/http-server.ts';
import { channelRoutes } from './channel-routes.ts';
import { incidentRoutes } from './incident-routes.ts';
import { settingsRoutes, silenceRoutes } from './settings-routes.ts';

export function alertRoutes(server: HttpServer, database: Database, alerts: Alerts): void {
  incidentRoutes(server, database, alerts.ledger);
  settingsRoutes(server, database);
  silenceRoutes(server, database);
  channelRoutes(server, database, alerts.sender);
}
