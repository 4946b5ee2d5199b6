import { AuditOutlined } from '@ant-design/icons';
import { type Feature, page } from '../../shared/feature.ts';

export const audit: Feature = {
  routes: [page('/audit', () => import('./audit-page.tsx'))],
  menu: [{ path: '/audit', label: ['Audit', '审计日志'], icon: AuditOutlined, section: 'access', right: 'audit' }],
};
