import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Button, Form, Modal } from 'antd';
import type { ReactNode } from 'react';
import { Trouble } from './page.tsx';
import { useCommonTexts } from './texts.ts';

interface FormDialogProps<Values> {
  title: string;
  verb?: string;
  danger?: boolean;
  initial?: Partial<Values>;
  /** If this fails, the dialog stays open and says why. */
  submit(values: Values): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function FormDialog<Values>(props: FormDialogProps<Values>): ReactNode {
  const c = useCommonTexts();
  const queries = useQueryClient();
  const { mutate, error, isPending } = useMutation({
    mutationFn: props.submit,
    onSuccess() {
      props.onClose();
      void queries.invalidateQueries();
    },
  });
  return (
    <Modal open title={props.title} onCancel={props.onClose} footer={null} mask={{ closable: false }}>
      <Form<Values> name="dialog" layout="vertical" initialValues={props.initial} onFinish={(values) => mutate(values)}>
        {props.children}
        <div className="stack">
          <Trouble error={error} />
          <div className="row end">
            <Button onClick={props.onClose}>{c('cancel')}</Button>
            <Button type="primary" danger={props.danger} htmlType="submit" loading={isPending}>
              {props.verb ?? c('save')}
            </Button>
          </div>
        </div>
      </Form>
    </Modal>
  );
}
