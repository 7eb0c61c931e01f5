export { fileTests, type FileTest, type FileTestOptions } from './file-tests.js';
