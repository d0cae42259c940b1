/** Chinese words of programming, and what code calls them. One with no meaning is a filler. */
const ENTRIES = `
  如何 怎么 怎样 怎么样 哪里 哪儿 哪个 哪些 什么 为什么 是否 是 的 了 在 和 与 及 或 被 把 将 从 到 对 中 时 吗 呢
  这个 一个 进行 通过 代码 逻辑 相关 机制 功能 工作 实现 使用 用于 可以
  请求:request 响应:response 路由:route 中间件:middleware 会话:session 连接:connection 池:pool
  服务器:server 服务端:server 服务:service 客户端:client 代理:proxy 重定向:redirect 跳转:redirect
  头:header 请求体:body 状态码:status 状态:state,status 端口:port 地址:address,url 主机:host
  域名:domain,hostname 协议:protocol 网络:network 套接字:socket 上传:upload 下载:download 表单:form
  端点:endpoint 接口:interface,api 网关:gateway 跨域:cors 传输:transport 握手:handshake 心跳:heartbeat
  认证:authentication 验证:validate,verify 校验:validate,check 授权:authorization 鉴权:auth 身份:identity
  权限:permission 登录:login 登出:logout 注销:logout 注册:register 用户:user 账号:account 账户:account
  密码:password 令牌:token 密钥:key,secret 证书:certificate 签名:sign,signature 加密:encrypt
  解密:decrypt 哈希:hash 散列:hash 摘要:digest,summary 安全:security,safe 角色:role 凭据:credential
  数据库:database 数据:data 查询:query 表:table 字段:field 索引:index 事务:transaction 迁移:migration
  模型:model 模式:schema,pattern,mode 记录:record,log 缓存:cache 存储:store,storage 持久化:persist
  分页:pagination,page 排序:sort 过滤:filter 搜索:search 查找:find,lookup 匹配:match 聚合:aggregate
  文件:file 目录:directory 文件夹:folder 路径:path 读取:read 读:read 写入:write 写:write 加载:load
  保存:save 打开:open 关闭:close 流:stream 缓冲:buffer 压缩:compress 解压:decompress 输入:input
  输出:output 导入:import 导出:export 备份:backup 恢复:recover,restore 快照:snapshot 静态:static
  解析:parse,resolve 序列化:serialize 反序列化:deserialize 编码:encode 解码:decode 转换:convert
  格式:format 转义:escape 渲染:render 模板:template 视图:view 编译:compile 词法:lexer 语法:syntax
  表达式:expression 正则:regex 字符串:string 字符:character 字节:byte 数字:number 整数:integer
  浮点:float 布尔:boolean 数组:array 列表:list 字典:dictionary 映射:map 集合:set,collection 队列:queue
  栈:stack 堆:heap 树:tree 节点:node 图:graph 键:key 值:value 对象:object 类型:type 类:class
  枚举:enum 结构体:struct 泛型:generic 反射:reflection 注解:annotation 装饰器:decorator 函数:function
  方法:method 参数:parameter,argument 变量:variable 常量:constant 属性:property,attribute 元素:element
  实例:instance 继承:inherit 模块:module 包:package 依赖:dependency 注入:inject 插件:plugin
  扩展:extension 适配器:adapter 工厂:factory 构建:build 构造:construct 上下文:context 作用域:scope
  迭代:iterate 遍历:walk,traverse 递归:recursive 循环:loop 嵌套:nested 绑定:bind 包装:wrap 容器:container
  错误:error 异常:exception 失败:failure 成功:success 警告:warning 抛出:throw,raise 捕获:catch
  崩溃:crash,panic 重试:retry 超时:timeout 取消:cancel 中止:abort 中断:interrupt 回滚:rollback
  日志:log 调试:debug 追踪:trace 跟踪:track,trace 监控:monitor 指标:metric 统计:statistics 报告:report
  测试:test 断言:assert 模拟:mock 示例:example 文档:document 注释:comment 版本:version 兼容:compatibility
  线程:thread 进程:process 协程:coroutine 异步:async 同步:sync 并发:concurrent 并行:parallel 阻塞:block
  锁:lock 互斥:mutex 信号量:semaphore 信号:signal 通道:channel 管道:pipe,pipeline 原子:atomic 任务:task
  调度:schedule 定时器:timer 定时:timer,schedule 等待:wait 唤醒:wake 休眠:sleep 轮询:poll 运行时:runtime
  后台:background 限流:throttle,limit 限制:limit 延迟:delay 间隔:interval 过期:expire 优先级:priority
  事件:event 消息:message 通知:notify 广播:broadcast 订阅:subscribe 发布:publish 监听:listen,watch
  回调:callback 钩子:hook 触发:trigger,emit 分发:dispatch 拦截:intercept 发送:send 接收:receive
  配置:configuration 设置:set,settings 选项:option 默认:default 环境:environment 全局:global 本地:local
  命令行:cli 命令:command 终端:terminal 标志:flag 帮助:help 补全:completion 提示:prompt,hint 脚本:script
  初始化:initialize 启动:start 停止:stop 退出:exit 运行:run 执行:execute 调用:call 返回:return
  处理:handle 管理:manage 创建:create 生成:generate 添加:add 新增:add 插入:insert 删除:delete
  移除:remove 清理:clean 清空:clear 更新:update 修改:modify,update 编辑:edit 替换:replace 重置:reset
  刷新:refresh,flush 获取:get 提取:extract 检查:check 检测:detect 比较:compare 计算:calculate 复制:copy
  合并:merge 拆分:split 分割:split 分组:group 选择:select 收集:collect 分配:allocate 释放:release,free
  提交:commit,submit 安装:install 部署:deploy 挂载:mount 打印:print 显示:show,display 排除:exclude
  忽略:ignore 跳过:skip 定义:define 自定义:custom 可选:optional 空:empty,null 唯一:unique 随机:random
  应用:application 生命周期:lifecycle 策略:strategy,policy 规则:rule 工具:utility,tool 辅助:helper
  内存:memory 大小:size 长度:length 范围:range 位置:position 名称:name 命名:name 前缀:prefix 后缀:suffix
  时间:time 日期:date 时区:timezone 语言:language,locale 翻译:translate 国际化:i18n 内容:content
  文本:text 结果:result 资源:resource 历史:history 进度:progress 批量:batch 标签:tag,label 引擎:engine
  组件:component 页面:page 窗口:window 按钮:button 菜单:menu 样式:style 主题:theme,topic 布局:layout
  颜色:color 图片:image 图像:image 动画:animation 点击:click 滚动:scroll 邮件:email 订单:order
  支付:payment 价格:price 商品:product 矩阵:matrix 向量:vector 训练:train 算法:algorithm
  集群:cluster 重启:restart 修复:repair,fix 损坏:corrupt 组合:compose,combine 拷贝:copy 克隆:clone 链:chain
  工作进程:worker 工作线程:worker 负载均衡:balance 分片:shard 分区:partition 副本:replica 复用:reuse
  回收:collect,recycle 淘汰:evict 校验和:checksum 二进制:binary 偏移:offset 指针:pointer 引用:reference
  声明:declaration 语句:statement 运算符:operator 操作:operation 条件:condition 分支:branch 差异:diff
  报错:error 告警:alarm,alert 健康:health 降级:fallback 熔断:breaker 去重:deduplicate 截断:truncate
  系统:system 平台:platform 设备:device 驱动:driver 仓库:repository 项目:project 入口:entry,main
  链接:link 附件:attachment 验证码:captcha 黑名单:blacklist,deny 白名单:whitelist,allow 元数据:metadata
  加锁:lock 解锁:unlock 启用:enable 禁用:disable 允许:allow 拒绝:reject,deny 推断:infer 优化:optimize
`;

const MEANINGS = new Map(
  ENTRIES.trim()
    .split(/\s+/)
    .map((entry) => {
      const [word = '', meanings] = entry.split(':');
      return [word, meanings?.split(',') ?? []];
    }),
);
const LONGEST_FIRST = [...MEANINGS.keys()].sort((a, b) => b.length - a.length);
const KNOWN = new RegExp(`(${LONGEST_FIRST.join('|')})`);

/** Cuts a dense run into the words that are known, with their meanings, and what lies between. */
export function glossesOf(run: string): { word: string; meanings: string[] | undefined }[] {
  return run
    .split(KNOWN)
    .filter(Boolean)
    .map((word) => ({ word, meanings: MEANINGS.get(word) }));
}
