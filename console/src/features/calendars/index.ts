import { CalendarOutlined } from '@ant-design/icons';
import { type Feature, page } from '../../shared/feature.ts';

export const calendars: Feature = {
  routes: [
    page('/calendars', () => import('./calendars-page.tsx')),
    page('/calendars/:calendar', () => import('./calendar-page.tsx')),
  ],
  menu: [{ path: '/calendars', label: ['Calendars', '日历'], icon: CalendarOutlined, section: 'scheduling' }],
};
