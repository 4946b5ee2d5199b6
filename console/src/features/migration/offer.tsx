import { Alert } from 'antd';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useGet } from '../../api/queries.ts';
import type { MigrationStatus } from '../../api/types.ts';
import { useCan } from '../../shared/session.ts';
import { useTexts } from './texts.ts';

/** Shown to administrators when Belfry was started on XXL-JOB's own database. */
export function ImportOffer(): ReactNode {
  const t = useTexts();
  const isAdmin = useCan()('admin');
  const offer = useGet<MigrationStatus>('/migration', {}, { every: false, enabled: isAdmin }).data?.offer;
  const action = <Link to="/migration">{t('takeOffer')}</Link>;
  return offer && <Alert type="info" showIcon title={t('offer', { count: offer.jobs })} action={action} />;
}
