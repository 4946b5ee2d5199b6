/**
 * An export says up to when it includes an app's edits, so that applying it later can tell the edits that it has seen
 * from those that it would undo. It also says when the app was made, so that it means nothing on another server.
 */

interface App {
  created_at: number;
}

export function writeBasis(app: App, latestEditAt: number): string {
  return `${app.created_at.toString(36)}-${latestEditAt.toString(36)}`;
}

/** The time of the latest edit that the export included, or 0. */
export function readBasis(app: App, basis = ''): number {
  const [createdAt, latestEditAt = '0'] = basis.split('-');
  return createdAt === app.created_at.toString(36) ? Number.parseInt(latestEditAt, 36) || 0 : 0;
}
