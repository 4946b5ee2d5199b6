import { type ReactNode, useState } from 'react';
import { useParams } from 'react-router';
import type { Job } from '../../../api/types.ts';
import { Loaded } from '../../../shared/page.tsx';
import { specOf } from '../definition.ts';
import { JobEditor } from './job-editor.tsx';
import { useJobOnce } from './use-job-once.ts';

export default function EditJobPage(): ReactNode {
  const { app = '', job: name = '' } = useParams();
  return <Loaded query={useJobOnce({ app, name })}>{(job) => <EditJob key={job.id} opened={job} />}</Loaded>;
}

function EditJob({ opened }: { opened: Job }): ReactNode {
  const [job, setJob] = useState(opened);
  return <JobEditor key={job.version} job={job} spec={specOf(job)} onDiscard={setJob} />;
}
