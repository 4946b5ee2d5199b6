import { QuestionCircleOutlined } from '@ant-design/icons';
import { type Feature, page } from '../../shared/feature.ts';

export const help: Feature = {
  routes: [page('/help', () => import('./help-page.tsx'))],
  menu: [{ path: '/help', label: ['Help', '使用帮助'], icon: QuestionCircleOutlined, section: 'access' }],
};
