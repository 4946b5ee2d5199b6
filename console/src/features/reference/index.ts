import { ApiOutlined } from '@ant-design/icons';
import { type Feature, page } from '../../shared/feature.ts';

export const reference: Feature = {
  routes: [page('/reference', () => import('./reference-page.tsx'))],
  menu: [{ path: '/reference', label: ['API reference', 'API 文档'], icon: ApiOutlined, section: 'access' }],
};
