<a href="/order">Your order</a>
