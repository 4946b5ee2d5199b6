import { ScheduleOutlined } from '@ant-design/icons';
import { type Feature, page } from '../../shared/feature.ts';

export const jobs: Feature = {
  routes: [
    page('/jobs', () => import('./jobs-page.tsx')),
    page('/jobs/new', () => import('./editor/new-job-page.tsx')),
    page('/apps/:app/jobs/:job', () => import('./job-page.tsx')),
    page('/apps/:app/jobs/:job/edit', () => import('./editor/edit-job-page.tsx')),
  ],
  menu: [{ path: '/jobs', label: ['Jobs', '任务'], icon: ScheduleOutlined, section: 'scheduling' }],
};
