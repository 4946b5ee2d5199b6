export interface ImportTables {
  /** Key: app_id. The apps that came from another scheduler, and how far each has moved. */
  belfry_imported_apps: {
    app_id: number;
    stage: string;
    stage_at: number;
    /** JSON: where it came from. For a live database, this holds its URL with the password. */
    origin: string;
    /** JSON: what was asked for, and where each job stood when it was stopped there. */
    handover: string | null;
    /** JSON: why the move is not going on. */
    waiting: string | null;
  };
  /** Key: (app_id, source_key). Which job each of the source's rows became, and a digest of what the row said. */
  belfry_imported_jobs: { app_id: number; source_key: string; job_id: number; digest: string };
}
