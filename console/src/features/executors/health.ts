export const TOLERATED_LAG_MS = 1000;
export const TOLERATED_SKEW_MS = 1000;
