import { AppstoreOutlined } from '@ant-design/icons';
import { type Feature, page } from '../../shared/feature.ts';

export const apps: Feature = {
  routes: [page('/apps', () => import('./apps-page.tsx')), page('/apps/:app', () => import('./app-page.tsx'))],
  menu: [{ path: '/apps', label: ['Apps', '应用'], icon: AppstoreOutlined, section: 'fleet' }],
};
