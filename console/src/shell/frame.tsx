import { MenuOutlined, SearchOutlined } from '@ant-design/icons';
import { Button, Drawer, Grid } from 'antd';
import { type ReactNode, useEffect, useState } from 'react';
import { Link, Outlet, ScrollRestoration, useLocation } from 'react-router';
import type { Feature, MenuEntry } from '../shared/feature.ts';
import { usePreferences } from '../shared/preferences.tsx';
import { useCan, useServer } from '../shared/session.ts';
import { useSay } from '../shared/texts.ts';
import { AccountMenu } from './account-menu.tsx';
import { LanguageAndTheme, ZoneChoice } from './display-choices.tsx';
import { HoldBanner } from './hold-banner.tsx';
import logo from './logo.svg';
import { Palette } from './palette.tsx';
import { useTexts } from './texts.ts';

export function Frame({ features }: { features: Feature[] }): ReactNode {
  const t = useTexts();
  const can = useCan();
  const { menuFolded, prefer } = usePreferences();
  const { lg: wide = true } = Grid.useBreakpoint();
  const [open, setOpen] = useState<'menu' | 'palette' | null>(null);
  const close = (): void => setOpen(null);
  const menu = features.flatMap((feature) => feature.menu).filter(({ right }) => !right || can(right));

  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      if (event.key !== 'k' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setOpen('palette');
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);

  return (
    <div className="frame">
      <button type="button" className="skip" onClick={() => document.querySelector('main')?.focus()}>
        {t('skip')}
      </button>
      {wide ? (
        <Menu entries={menu} folded={menuFolded} />
      ) : (
        <Drawer open={open === 'menu'} onClose={close} placement="left" size={208} closable={false} className="drawer">
          <Menu entries={menu} onChoose={close} />
        </Drawer>
      )}
      <div className="beside-menu">
        <header>
          <Button
            type="text"
            icon={<MenuOutlined />}
            aria-label={t('menu')}
            onClick={() => (wide ? prefer({ menuFolded: !menuFolded }) : setOpen('menu'))}
          />
          <button type="button" className="find" aria-label={t('find')} onClick={() => setOpen('palette')}>
            <SearchOutlined />
            <span className="roomy grow">{t('find')}</span>
            <kbd className="roomy">Ctrl K</kbd>
          </button>
          <span className="grow" />
          <ZoneChoice />
          <LanguageAndTheme />
          <AccountMenu />
        </header>
        <main tabIndex={-1}>
          <HoldBanner />
          <Outlet />
        </main>
      </div>
      {open === 'palette' && <Palette menu={menu} onClose={close} />}
      <ScrollRestoration getKey={({ pathname }) => pathname} />
    </div>
  );
}

function Menu({ entries, folded, onChoose }: { entries: MenuEntry[]; folded?: boolean; onChoose?(): void }): ReactNode {
  const t = useTexts();
  const say = useSay();
  const version = useServer()?.version;
  // A job's page lies under its app's path, and belongs to the jobs' entry.
  const current = useLocation().pathname.replace(/^\/apps\/[^/]+(?=\/jobs\/)/, '');
  return (
    <nav className="menu" data-folded={folded} aria-label={t('menu')}>
      <div className="brand">
        <img src={logo} alt="" />
        <span>Belfry</span>
      </div>
      {[...new Set(entries.map((entry) => entry.section))].map((section) => (
        <div key={section}>
          <div className="menu-section">
            <span>{t(section)}</span>
          </div>
          {entries
            .filter((entry) => entry.section === section)
            .map(({ path, label, icon: Icon }) => (
              <Link
                key={path}
                to={path}
                title={folded ? say(label) : undefined}
                aria-current={current.split('/')[1] === path.slice(1) ? 'page' : undefined}
                onClick={onChoose}
              >
                <i aria-hidden>
                  <Icon />
                </i>
                <span>{say(label)}</span>
              </Link>
            ))}
        </div>
      ))}
      <small>{version && <span>v{version}</span>}</small>
    </nav>
  );
}
