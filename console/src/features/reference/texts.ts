import { defineTexts } from '../../shared/texts.ts';

export const useTexts = defineTexts({
  reference: ['API reference', 'API 文档'],
  summary: [
    'The console does nothing that these calls cannot. Send an API token as a bearer token.',
    '控制台的所有功能都可以通过这些接口完成，调用时以 Bearer 方式携带 API 令牌。接口说明由服务端生成，仅提供英文。',
  ],
  parameters: ['Parameters', '参数'],
  body: ['Body', '请求体'],
  answer: ['Answer', '响应'],
  right: ['Needs', '所需权限'],
});
