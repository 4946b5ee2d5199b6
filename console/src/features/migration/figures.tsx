import { Flex, Statistic } from 'antd';
import type { ReactNode } from 'react';

export function Figures({ of }: { of: [label: string, count: number][] }): ReactNode {
  return (
    <Flex wrap gap="8px 40px">
      {of.map(([label, count]) => (
        <Statistic key={label} title={label} value={count} />
      ))}
    </Flex>
  );
}
