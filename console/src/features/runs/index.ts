import { PlayCircleOutlined } from '@ant-design/icons';
import { type Feature, page } from '../../shared/feature.ts';

export const runs: Feature = {
  routes: [page('/runs', () => import('./runs-page.tsx')), page('/runs/:id', () => import('./run-page.tsx'))],
  menu: [{ path: '/runs', label: ['Runs', '运行记录'], icon: PlayCircleOutlined, section: 'scheduling' }],
};
