# Sets a new Redmine up and serves it, in one process because Rails is slow to start.
require "./config/environment"
require "rack/handler/webrick"

ActionMailer::Base.delivery_method = :test
ActiveJob::Base.queue_adapter = :inline
Setting.login_required = "1"
Setting.rest_api_enabled = "1"
Setting.autologin = "7"
User.find(1).tap do |admin|
  admin.password = ENV.fetch("ADMIN_PASSWORD")
  admin.must_change_passwd = false
  admin.save!
end

Rack::Handler::WEBrick.run(Rails.application, Host: "127.0.0.1", Port: ENV.fetch("PORT"), AccessLog: [])
