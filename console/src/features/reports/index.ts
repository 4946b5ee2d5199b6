import { BarChartOutlined } from '@ant-design/icons';
import { type Feature, page } from '../../shared/feature.ts';

export const reports: Feature = {
  routes: [page('/reports', () => import('./reports-page.tsx'))],
  menu: [{ path: '/reports', label: ['Reports', '报表'], icon: BarChartOutlined, section: 'scheduling' }],
};
