import { DashboardOutlined } from '@ant-design/icons';
import { type Feature, page } from '../../shared/feature.ts';

export const overview: Feature = {
  routes: [page('/', () => import('./overview-page.tsx'))],
  menu: [{ path: '/', label: ['Overview', '总览'], icon: DashboardOutlined, section: 'scheduling' }],
};
