import { AlertOutlined, NotificationOutlined } from '@ant-design/icons';
import { type Feature, page } from '../../shared/feature.ts';

export const alerts: Feature = {
  routes: [
    page('/incidents', () => import('./incidents-page.tsx')),
    page('/incidents/:id', () => import('./incident-page.tsx')),
    page('/channels', () => import('./channels-page.tsx')),
    page('/channels/:channel', () => import('./deliveries-page.tsx')),
  ],
  menu: [
    { path: '/incidents', label: ['Incidents', '告警事件'], icon: AlertOutlined, section: 'scheduling' },
    {
      path: '/channels',
      label: ['Channels', '告警通道'],
      icon: NotificationOutlined,
      section: 'fleet',
      right: 'admin',
    },
  ],
};
