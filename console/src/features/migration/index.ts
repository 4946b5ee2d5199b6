import { SwapOutlined } from '@ant-design/icons';
import { type Feature, page } from '../../shared/feature.ts';

export const migration: Feature = {
  routes: [page('/migration', () => import('./migration-page.tsx'))],
  menu: [{ path: '/migration', label: ['Migration', '迁移'], icon: SwapOutlined, section: 'fleet', right: 'admin' }],
};
