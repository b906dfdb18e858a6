# shellcheck shell=bash disable=SC2154
# Part of install.sh, whose variables it shares: nginx, the certificate and the firewall.

site_file=$root/etc/nginx/sites-available/pinstats
site_link=$root/etc/nginx/sites-enabled/pinstats

# Writes the site for plain HTTP, or for HTTPS once there is a certificate. One that nginx refuses is taken back.
write_nginx_site() {
  local plain="include $root/etc/nginx/snippets/pinstats-proxy.conf;" templates=("$release/deploy/nginx/http.conf") before=''
  if has_certificate; then
    plain="return 308 https://$domain\$request_uri;"
    templates+=("$release/deploy/nginx/https.conf")
  fi
  [[ ! -f $site_file ]] || before=$(<"$site_file")
  fill -e "s|@PLAIN_HTTP@|$plain|" "${templates[@]}" >"$site_file"
  [[ -e /proc/net/if_inet6 ]] || sed -i '/listen \[::\]/d' "$site_file"
  ln -sfn "$site_file" "$site_link"
  if ! system nginx -t -q; then
    if [[ -n $before ]]; then say "$before" >"$site_file"; else rm "$site_link" "$site_file"; fi
    fail "nginx refuses its configuration with Pinstats in it, so that is as it was"
  fi
  system systemctl reload-or-restart nginx
}

set_up_nginx() {
  mkdir -p "$root"/etc/nginx/{sites-available,sites-enabled,snippets} "$root/var/www/pinstats"
  cp "$release/deploy/nginx/proxy.conf" "$root/etc/nginx/snippets/pinstats-proxy.conf"
  write_nginx_site
  [[ -n $certbot ]] || return 0
  # Not certbot's nginx plug-in: the server block that it adds would log visitors' addresses.
  system certbot certonly --non-interactive --agree-tos --email "$email" --webroot --webroot-path "$root/var/www/pinstats" \
    --cert-name "$domain" --domain "$domain" --deploy-hook 'systemctl reload nginx' ||
    fail "certbot got no certificate. Check that $domain points here and that port 80 is open, and run this again with --email"
  write_nginx_site
  write_settings
  restart || fail "Pinstats did not start again with its HTTPS address"
}

# Every port that SSH is known to use: by this login, by its settings, by its socket unit, and in fact.
ssh_ports() {
  {
    awk '{ print $4 }' <<<"${SSH_CONNECTION:-}"
    sshd -T | awk '$1 == "port" { print $2 }'
    systemctl show ssh.socket --property Listen | sed -nE 's/.*:([0-9]+) \(Stream\).*/\1/p'
    ss -Htlnp | awk '/"(sshd|dropbear)"/ && $4 !~ /^(127\.|\[::1\])/ { sub(/.*:/, "", $4); print $4 }'
  } 2>/dev/null | grep -E '^[0-9]+$' | sort -un || true
}

set_up_firewall() {
  [[ -n $ufw ]] || return 0
  local ports port
  ports=$(set +e && ssh_ports)
  if [[ -z $ports ]]; then
    say "No SSH port was found, so the firewall is left as it is: turning it on could lock you out."
    return
  fi
  for port in $ports 80 443; do system ufw allow "$port/tcp"; done
  system ufw --force enable
}

# Through nginx, as a visitor comes. curl is a bot, so its ping is answered and not counted.
smoke_test() {
  local scheme=http port=80 status
  if has_certificate; then scheme=https port=443; fi
  # nginx takes a moment to reload, and until then another site may answer.
  local ping=(curl -sf --noproxy '*' -m 10 --retry 5 --retry-delay 1 --retry-all-errors
    --resolve "$domain:$port:127.0.0.1" -o /dev/null -w '%{http_code}'
    -d '{"cid":"bafkqaaa","event":"pageview"}' "$scheme://$domain/api/v1/track")
  if [[ -n $root ]]; then
    system "${ping[@]}"
  elif ! status=$("${ping[@]}") || [[ $status != 204 ]]; then
    fail "Pinstats runs, but a ping through nginx got '$status' instead of 204"
  fi
}
