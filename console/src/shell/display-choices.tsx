import { GlobalOutlined, MoonOutlined, SunOutlined } from '@ant-design/icons';
import { Button, Select } from 'antd';
import type { ReactNode } from 'react';
import { BROWSER_ZONE, usePreferences } from '../shared/preferences.tsx';
import { useServer } from '../shared/session.ts';
import { useZoneOptions } from '../shared/time.tsx';
import { useTexts } from './texts.ts';

export function LanguageAndTheme(): ReactNode {
  const t = useTexts();
  const { language, dark, prefer } = usePreferences();
  return (
    <>
      <Button type="text" onClick={() => prefer({ language: language === 'en' ? 'zh-CN' : 'en' })}>
        {t('otherLanguage')}
      </Button>
      <Button
        type="text"
        icon={dark ? <SunOutlined /> : <MoonOutlined />}
        aria-label={t(dark ? 'toLight' : 'toDark')}
        onClick={() => prefer({ dark: !dark })}
      />
    </>
  );
}

export function ZoneChoice(): ReactNode {
  const t = useTexts();
  const { zone, prefer } = usePreferences();
  const serverZone = useServer()?.zone ?? BROWSER_ZONE;
  const usual = new Map([
    [BROWSER_ZONE, t('browserZone', { zone: BROWSER_ZONE })],
    [serverZone, t('serverZone', { zone: serverZone })],
  ]);
  const others = useZoneOptions().filter(({ value }) => !usual.has(value));
  return (
    <Select
      className="zone-choice"
      variant="borderless"
      prefix={<GlobalOutlined aria-hidden />}
      aria-label={t('zone')}
      value={zone}
      onChange={(chosen) => prefer({ zone: chosen })}
      options={[...[...usual].map(([value, label]) => ({ value, label })), ...others]}
      labelRender={({ value }) => value}
      popupMatchSelectWidth={260}
      showSearch
    />
  );
}
