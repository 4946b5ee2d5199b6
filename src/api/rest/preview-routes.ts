import { CalendarShelf } from '../../calendars/shelf.ts';
import { type Language, previewSchedule } from '../../schedule/preview.ts';
import type { HttpServer } from '../http/http-server.ts';
import { epochMs, iso } from './convert.ts';
import { previewAnswer, previewBody } from './schemas/server.ts';
import type { Services } from './services.ts';

export function previewRoutes(server: HttpServer, { scheduler, database }: Services): void {
  server.post(
    '/api/v1/schedules/preview',
    {
      config: { right: 'signed-in' },
      schema: { summary: 'Preview a schedule', tags: ['Jobs'], body: previewBody, response: { 200: previewAnswer } },
    },
    async ({ body: { schedule, after, count }, headers }) => {
      const language = languageOf(headers['accept-language']);
      const calendars = schedule.calendar === undefined ? undefined : await CalendarShelf.read(database.read);
      const options = { calendars, zone: scheduler.zone, after: epochMs(after) ?? Date.now(), count, language };
      const preview = previewSchedule(schedule, options);
      return { ...preview, fires: preview.fires.map((fire) => iso(fire)) };
    },
  );
}

/** Chinese if the client likes it better than English. */
function languageOf(acceptLanguage = ''): Language {
  const [favourite] = [...acceptLanguage.matchAll(/(?:^|,)\s*(zh|en)\b[\w-]*\s*(?:;\s*q=([\d.]+))?/gi)]
    .map(([, tag = '', weight = '1']) => ({ tag: tag.toLowerCase(), weight: Number(weight) }))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight);
  return favourite?.tag === 'zh' ? 'zh-CN' : 'en';
}
