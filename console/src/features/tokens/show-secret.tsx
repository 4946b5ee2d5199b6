import { App } from 'antd';
import { Snippet } from '../../shared/page.tsx';
import { useCommonTexts } from '../../shared/texts.ts';
import { useTexts } from './texts.ts';

export function useShowSecret(): (token: { secret: string }) => void {
  const t = useTexts();
  const c = useCommonTexts();
  const { modal } = App.useApp();
  return ({ secret }) => {
    const content = (
      <div className="stack tight">
        {t('secretOnce')}
        <Snippet text={secret} />
      </div>
    );
    modal.success({ title: t('secretTitle'), content, okText: c('close'), width: 520 });
  };
}
