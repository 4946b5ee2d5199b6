import { FieldTimeOutlined } from '@ant-design/icons';
import { type Feature, page } from '../../shared/feature.ts';

export const timeline: Feature = {
  routes: [page('/timeline', () => import('./timeline-page.tsx'))],
  menu: [{ path: '/timeline', label: ['Timeline', '时间线'], icon: FieldTimeOutlined, section: 'scheduling' }],
};
