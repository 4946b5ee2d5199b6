import { path } from '../../api/client.ts';

export const calendarPath = (name: string): string => path`/calendars/${name}`;
