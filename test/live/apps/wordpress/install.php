<?php
// Usage: php install.php ACCOUNTS_JSON [multisite]
define('WP_INSTALLING', true);
require __DIR__ . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

$accounts = json_decode($argv[1]);
$admin = array_shift($accounts);
wp_install('Test site', $admin->name, $admin->email, false, '', $admin->password);
update_option('permalink_structure', '');
foreach ($accounts as $account) {
    $wpdb->query("alter table $wpdb->users auto_increment = $account->id");
    wp_insert_user([
        'user_login' => $account->name,
        'user_email' => $account->email,
        'user_pass' => $account->password,
        'role' => 'editor',
    ]);
}
// They are long-standing staff, so none counts as an administrator whom another has just made.
$wpdb->query("update $wpdb->users set user_registered = user_registered - interval 1 year");

if (isset($argv[2])) {
    foreach ($wpdb->tables('ms_global') as $table => $name) $wpdb->$table = $name;
    install_network();
    populate_network(1, $_SERVER['HTTP_HOST'], $admin->email, 'Test network', '/', false);
}
