import { KeyOutlined } from '@ant-design/icons';
import { type Feature, page } from '../../shared/feature.ts';

export const tokens: Feature = {
  routes: [page('/tokens', () => import('./tokens-page.tsx'))],
  menu: [{ path: '/tokens', label: ['Tokens', '令牌'], icon: KeyOutlined, section: 'access' }],
};
