import { TeamOutlined } from '@ant-design/icons';
import { type Feature, page } from '../../shared/feature.ts';

export const users: Feature = {
  routes: [page('/users', () => import('./users-page.tsx'))],
  menu: [{ path: '/users', label: ['Users', '用户'], icon: TeamOutlined, section: 'access', right: 'audit' }],
};
