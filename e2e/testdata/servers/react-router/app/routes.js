import { index, route } from '@react-router/dev/routes';

export default [index('home.jsx'), route('login', 'login.jsx'), route('order', 'order.jsx')];
