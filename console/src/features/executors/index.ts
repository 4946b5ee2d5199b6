import { CloudServerOutlined, ClusterOutlined } from '@ant-design/icons';
import { type Feature, page } from '../../shared/feature.ts';

export const executors: Feature = {
  routes: [
    page('/executors', () => import('./executors-page.tsx')),
    page('/executors/connect', () => import('./connect-page.tsx')),
    page('/nodes', () => import('./nodes-page.tsx')),
  ],
  menu: [
    { path: '/executors', label: ['Executors', '执行器'], icon: CloudServerOutlined, section: 'fleet' },
    { path: '/nodes', label: ['Nodes', '调度节点'], icon: ClusterOutlined, section: 'fleet' },
  ],
};
